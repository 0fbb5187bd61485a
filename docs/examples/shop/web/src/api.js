import axios from 'axios';

/** @param {number} id */
export function fetchOrder(id) {
  return axios.get(`/api/orders/${id}`);
}

/** @param {number} id */
export function requestRefund(id) {
  return axios.post(`/api/orders/${id}/refund`);
}
